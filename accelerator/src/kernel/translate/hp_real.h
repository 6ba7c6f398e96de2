// HpReal. Each function rounds just as the method of its name in isofold-core does.

typedef struct {
    f64 high, low;
} HpReal;

DEVICE HpReal HpReal_from(f64 high) {
    const HpReal number = {high, 0.0};
    return number;
}

DEVICE HpReal HpReal_new(f64 a, f64 b) {
    const f64 high = b == 0.0 ? a : a + b;
    const f64 low = fabs(a) >= fabs(b) ? (a - high) + b : (b - high) + a;
    const HpReal number = {high, isfinite(high) ? low : 0.0};
    return number;
}

DEVICE f64 HpReal_high(HpReal a) { return a.high; }
DEVICE f64 HpReal_low(HpReal a) { return a.low; }

DEVICE HpReal HpReal_neg(HpReal a) {
    const HpReal number = {-a.high, 0.0 - a.low};
    return number;
}

DEVICE HpReal HpReal_add(HpReal a, HpReal b) {
    if (a.high == 0.0 && b.high == 0.0) return HpReal_from(a.high + b.high);
    const HpReal highs = HpReal_new(a.high, b.high), lows = HpReal_new(a.low, b.low);
    const HpReal most = HpReal_new(highs.high, highs.low + lows.high);
    return HpReal_new(most.high, most.low + lows.low);
}

DEVICE HpReal HpReal_sub(HpReal a, HpReal b) { return HpReal_add(a, HpReal_neg(b)); }

DEVICE HpReal HpReal_mul(HpReal a, HpReal b) {
    const f64 product = a.high * b.high;
    if (!isfinite(product)) return HpReal_from(product);
    const f64 error = fma(a.high, b.high, -product);
    return HpReal_new(product, error + (a.high * b.low + a.low * b.high));
}

DEVICE HpReal HpReal_div(HpReal a, HpReal b) {
    const f64 quotient = a.high / b.high;
    if (!isfinite(quotient) || !isfinite(b.high)) return HpReal_from(quotient);
    const f64 rest = fma(-quotient, b.high, a.high);
    return HpReal_new(quotient, ((rest + a.low) - quotient * b.low) / b.high);
}
