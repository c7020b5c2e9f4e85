// Bessel functions that the standard library lacks. Each does bounded work on any input.
#pragma once

namespace mrt::ops::special {

// The modified function of the first kind, of order 0 or 1, and that times exp(-|x|).
double BesselI(int order, double x);
double ScaledBesselI(int order, double x);

// The modified function of the second kind, of an order from 0 to 1, times exp(x).
double ScaledBesselK(double order, double x);

double AiryAi(double x);

}  // namespace mrt::ops::special
