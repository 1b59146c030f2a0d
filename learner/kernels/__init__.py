"""The training loops, compiled with numba. Only a process that trains imports them.

A game is the array `moves` and the number `ply` of those made. The tests hold each kernel to a
plain numpy version.
"""
