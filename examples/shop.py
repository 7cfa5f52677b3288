"""Prices an order of nested bundles. shop.prof is a hotshot log of main(), with line events."""

PRICES = {"tea": 350, "mug": 900, "spoon": 120}


def bundle(depth):
    if depth == 0:
        return "tea"
    return [bundle(depth - 1), "mug", bundle(depth - 1), "spoon"]


def price(item):
    if isinstance(item, list):
        return bundle_price(item)
    return PRICES[item]


def bundle_price(items):
    total = 0
    for item in items:
        total += price(item)
    return total - total // 20


def checksum(text):
    value = 0
    for character in text:
        value = (value * 31 + ord(character)) % 65521
    return value


def receipt(order, total):
    text = "%r: %d" % (order, total)
    return "%s #%d" % (text, checksum(text))


def main():
    order = bundle(6)
    total = price(order)
    return receipt(order, total)


if __name__ == "__main__":
    print(main())
