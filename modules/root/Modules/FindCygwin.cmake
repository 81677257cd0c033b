# Cygwin is an environment for Windows hosts, so it is never found here.

set(Cygwin_FOUND FALSE)
