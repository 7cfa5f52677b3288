// A library with mangled names, which calls another through a stub.
extern "C" int puts(const char *);

namespace shop {
template <unsigned long N> struct Cart {
    int add(const char *item) const { return puts(item) + N; }
};
template struct Cart<8>;
}
