// What LLVM's code calls to round to bf16, which libgcc has only since GCC 13.
// A bf16 is returned in the low half of a floating-point register.
#include "call.h"

#include <string.h>

float __truncsfbf2(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  uint32_t toEven = 0x7fff + (bits >> 16 & 1);
  bits = number != number ? bits >> 16 | 0x40 : (bits + toEven) >> 16;
  memcpy(&number, &bits, sizeof bits);
  return number;
}

float __truncdfbf2(double number) {
  // Rounding to odd first keeps the second rounding exact.
  float near = number;
  uint32_t bits;
  memcpy(&bits, &near, sizeof bits);
  if (near != number && near == near && !(bits & 1))
    bits += (near < number) == (number > 0) ? 1 : -1;
  memcpy(&near, &bits, sizeof bits);
  return __truncsfbf2(near);
}
