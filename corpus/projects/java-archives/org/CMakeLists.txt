create_javadoc(manual FILES demo/Greeting.java WINDOWTITLE "A manual" AUTHOR TRUE VERSION TRUE)
install_jar(greeting DESTINATION java)
install_jar_exports(TARGETS greeting FILE jars.cmake DESTINATION lib/demo)
