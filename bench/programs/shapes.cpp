// C++ that is mostly calls: virtual functions, a sort through std::function, a map and strings.
#include "rounds.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace
{

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
    virtual std::string name() const = 0;
};

struct Circle : Shape {
    double radius;
    explicit Circle(double size) : radius(size)
    {
    }
    double area() const override
    {
        return 3.14159 * radius * radius;
    }
    std::string name() const override
    {
        return "circle " + std::to_string(int(radius));
    }
};

struct Square : Shape {
    double side;
    explicit Square(double size) : side(size)
    {
    }
    double area() const override
    {
        return side * side;
    }
    std::string name() const override
    {
        return "square " + std::to_string(int(side));
    }
};

using Pointer = std::unique_ptr<Shape>;
constexpr int shape_count = 10000;
volatile double sink;

int run_round()
{
    std::vector<Pointer> shapes;
    unsigned random = 1;
    for (int i = 0; i < shape_count; i++) {
        random = random * 1664525 + 1013904223;
        double size = (random >> 16) / 256.0;
        if (random & 0x8000)
            shapes.push_back(std::make_unique<Circle>(size));
        else
            shapes.push_back(std::make_unique<Square>(size));
    }
    std::function<bool(const Pointer &, const Pointer &)> smaller =
        [](const Pointer &a, const Pointer &b) { return a->area() < b->area(); };
    std::sort(shapes.begin(), shapes.end(), smaller);
    std::map<std::string, double> areas;
    for (const Pointer &shape : shapes)
        areas[shape->name()] += shape->area();
    sink = areas.begin()->second;
    return shape_count;
}

} // namespace

int main()
{
    serve_rounds(run_round);
}
