"""The pupil: the learner that a server raises from zero weights. Start with `learning`.

features, agent      what it sees of a board, and how it picks a move
learning             what one game does to it: `practice`, and then `losses`
lessons              what it would now play, in a game that it lost
matches, skills      how good it is
encoding             as bytes
"""
