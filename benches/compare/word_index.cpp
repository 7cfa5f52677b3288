// A program to record with DWARF stacks. It indexes random words for as many seconds of processor
// time as its argument says, in the templates of the standard library, most of which are inlined.
#include <algorithm>
#include <ctime>
#include <map>
#include <numeric>
#include <random>
#include <regex>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

using Index = std::map<std::string, std::vector<int>>;

static std::string make_text(std::mt19937 &random) {
    std::geometric_distribution<int> rank(0.001);
    std::ostringstream text;
    for (int word = 0; word < 20000; word++) text << "word" << std::hex << rank(random) << ' ';
    return text.str();
}

static Index index_words(const std::string &text) {
    const std::regex word("[a-z]+[0-9a-f]*");
    Index index;
    for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match)
        index[match->str()].push_back(match->position());
    return index;
}

static size_t count_gaps(const Index &index) {
    std::unordered_map<int, int> counts;
    for (const auto &[word, positions] : index) {
        std::vector<int> gaps(positions.size());
        std::adjacent_difference(positions.begin(), positions.end(), gaps.begin());
        std::stable_sort(gaps.begin(), gaps.end());
        for (int gap : gaps) counts[gap]++;
    }
    return counts.size();
}

int main(int, char **arguments) {
    const double seconds = std::stod(arguments[1]);
    std::mt19937 random(1);
    size_t gaps = 0;
    while (std::clock() < seconds * CLOCKS_PER_SEC) gaps += count_gaps(index_words(make_text(random)));
    return gaps == 0;
}
