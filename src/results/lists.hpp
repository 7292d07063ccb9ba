#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <vector>

// What reports do with lists, until C++23 brings ranges::to.
namespace portbench::results {

template <class Items, class Function>
auto mapped(const Items& items, const Function& function) {
  std::vector<std::decay_t<std::invoke_result_t<Function, decltype(*items.begin())>>> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(std::invoke(function, item));
  return values;
}

template <class T, class Predicate>
std::vector<T> filtered(std::vector<T> items, const Predicate& keeps) {
  std::erase_if(items, std::not_fn(keeps));
  return items;
}

/// The items with the same `key`, in the order in which the keys first appear.
template <class T, class Key>
std::vector<std::vector<T>> grouped(std::vector<T> items, const Key& key) {
  std::vector<std::vector<T>> groups;
  std::map<std::string, std::size_t> places;
  for (T& item : items) {
    const auto [place, is_new] = places.try_emplace(std::invoke(key, item), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(std::move(item));
  }
  return groups;
}

template <class T>
std::vector<const T*> pointers_to(const std::vector<T>& items) {
  return mapped(items, [](const T& item) { return &item; });
}

}  // namespace portbench::results
