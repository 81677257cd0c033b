package org.demo;

public class Greeting {
  public static String text() { return "hello"; }
  public static native int answer();
}
