"""Control of builds and issues: writing a build folder, comparing two, verifying one, and adding review records."""
