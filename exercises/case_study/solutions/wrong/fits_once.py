"""A second fit changes nothing."""

FINDING = "wrong-result"


class PolyRidge:
    def __init__(self, degree, lam):
        self.degree = degree
        self.lam = lam

    def fit(self, t, y):
        if not hasattr(self, "coef_"):
            self.coef_ = ridge(vandermonde(t, self.degree), y, self.lam)
        return self

    def predict(self, t):
        return vandermonde(t, self.degree) @ self.coef_
