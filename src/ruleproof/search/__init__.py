"""Bit-packed rows, their kernels, and search strategies that serve several classes."""
