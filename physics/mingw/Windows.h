/* Box2D includes this header with a capital, but MinGW's file has none, and Linux tells them apart. */
#include_next <windows.h>
