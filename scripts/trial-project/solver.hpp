#pragma once

/// Smooths a grid by Gauss-Seidel sweeps. `step` counts the calls.
double solve(long step);
