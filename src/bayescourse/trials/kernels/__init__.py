"""The arithmetic. Kernels take checked arrays, and know nothing of pandas.

The files here are the ones that the chapters print or build on. The two folders hold
machinery that the chapters only describe. A square is sometimes written `x**2.0`,
which numba compiles sooner than `x**2`.
"""
