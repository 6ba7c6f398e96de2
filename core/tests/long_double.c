/* Writes the size and alignment of long double, and then the bytes of some results. */
#include <float.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    putchar(sizeof(long double));
    putchar(_Alignof(long double));
    long double x = 1;
    for (int step = 1; step <= 100; step++) {
        long double y = step / 7.0L;
        x = (x + y) * y - x / y;
        /* The 80-bit format leaves its padding undefined. */
        unsigned char bytes[sizeof x] = {0};
        memcpy(bytes, &x, LDBL_MANT_DIG == 64 ? 10 : sizeof x);
        fwrite(bytes, 1, sizeof bytes, stdout);
    }
    return 0;
}
