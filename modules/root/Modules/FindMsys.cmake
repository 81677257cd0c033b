# Msys is an environment for Windows hosts, so it is never found here.

set(Msys_FOUND FALSE)
