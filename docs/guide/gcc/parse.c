/* The first number that is positive. It is left unset if there is none. */
int first_positive(const int *numbers, int count, void (*seen)(int)) {
    int found;
    for (int at = 0; at < count; at++) {
        if (numbers[at] > 0) {
            found = numbers[at];
            break;
        }
    }
    seen(found);
    return 0;
}
