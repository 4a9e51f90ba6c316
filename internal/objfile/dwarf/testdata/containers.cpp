#include <map>
#include <vector>

int most_common(const std::vector<int> &numbers) {
  std::map<int, std::vector<int>> places;
  int best = 0;
  for (unsigned i = 0; i < numbers.size(); i++) {
    places[numbers[i]].push_back(i);
    if (places[numbers[i]].size() > places[best].size()) best = numbers[i];
  }
  return best;
}
