"""The published method. Its steps in order: clustering, association, segmentation, typing,
generalisation, scoring and matching.
"""
