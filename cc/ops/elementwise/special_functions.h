// Special functions of doubles that the standard library lacks. Each does bounded work on any
// input.
#pragma once

namespace mrt::ops::special {

double Erfinv(double y);
double Erfcx(double x);  // exp(x^2) * erfc(x)

// The standard normal distribution: its cumulative function, the logarithm and the inverse of that.
double Ndtr(double x);
double LogNdtr(double x);
double Ndtri(double p);

double LogGamma(double x);  // Unlike std::lgamma, it writes to no global.
double Digamma(double x);
double Polygamma(double order, double x);
double HurwitzZeta(double s, double q);

// The regularised incomplete gamma functions, which add up to 1.
double LowerGamma(double a, double x);
double UpperGamma(double a, double x);

}  // namespace mrt::ops::special
