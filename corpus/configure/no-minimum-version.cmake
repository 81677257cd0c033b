project(p NONE)
add_custom_target(nothing)
