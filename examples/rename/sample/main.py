import shop


def receipt(items):
    total = shop.total(items)  # this total is a local, and stays
    return f"total: {total}"


print(receipt([(3, 2), (4, 1)]))
