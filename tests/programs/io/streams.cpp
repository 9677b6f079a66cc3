#include <fstream>
#include <string>

int main()
{
    std::ofstream("stream") << std::string(4095, 'x') << '\n';
    std::ifstream in("stream");
    std::string line;
    std::getline(in, line);
    return line.size() != 4095;
}
