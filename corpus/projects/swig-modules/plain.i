%module plain
#define ANSWER 42
