%module shapes
%{ extern "C" int area(int); %}
int area(int);
