# A module can give the warning of a policy with its own words around it.
cmake_policy(ISSUE_WARNING CMP0078)
cmake_policy(ISSUE_WARNING CMP0086 PRE "Be" "fore." POST "After.")
