"""Files of named arrays, which NumPy, HDF5 and MATLAB write. Each format lists its variables for `table`."""
