"""`results.json`, and the build folder around it: concluding, reading, writing, comparing and verifying."""
