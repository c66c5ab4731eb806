"""Control of builds and issues: writing a build folder, comparing two, and verifying one."""
