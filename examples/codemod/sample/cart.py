def calc(rate, amount):
    return amount + amount * rate // 100


def total(prices):
    return calc(20, sum(prices))
