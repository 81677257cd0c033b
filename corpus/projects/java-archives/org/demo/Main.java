package org.demo;

public class Main {
  public static void main(String[] arguments) { System.out.println(Greeting.text()); }
}
