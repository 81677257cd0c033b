# cmake_parse_arguments() is built in; projects written for older versions still include this module.
