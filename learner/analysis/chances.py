"""The pupil's way in, until it imports `tactics`."""

from learner.analysis.tactics import Chance, Skill, chances_at

__all__ = ["Chance", "Skill", "chances_at"]
