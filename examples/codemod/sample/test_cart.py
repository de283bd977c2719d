import unittest

from cart import total


class TotalTest(unittest.TestCase):
    def test_adds_tax(self):
        self.assertEqual(total([40, 60]), 120)
