def median(numbers):
    if len(numbers) == 0:
        raise ValueError("empty")
    left = sorted(numbers)
    while len(left) > 2:
        left = left[1:-1]
    return sum(left) / len(left)
