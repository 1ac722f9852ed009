#!/usr/bin/env python3
"""The rounding rule we agreed on, with its tests."""
import unittest
from decimal import ROUND_HALF_UP, Decimal


def gross(net, rate="20"):
    if Decimal(net) < 0:
        raise ValueError("negative amount")
    return (Decimal(net) * (1 + Decimal(rate) / 100)).quantize(Decimal("0.01"), ROUND_HALF_UP)


class GrossTest(unittest.TestCase):
    def test_standard(self):
        self.assertEqual(gross("10"), Decimal("12.00"))

    def test_half_rounds_up(self):
        self.assertEqual(gross("0.10", "5"), Decimal("0.11"))

    def test_negative(self):
        with self.assertRaises(ValueError):
            gross("-1")


if __name__ == "__main__":
    unittest.main()
