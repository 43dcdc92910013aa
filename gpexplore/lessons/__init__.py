"""Guided lessons: data files of questions, whose answers the product computes."""
