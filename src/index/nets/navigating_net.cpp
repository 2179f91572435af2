#include "src/index/nets/navigating_net.h"

namespace rankcover {
namespace {

float radius_of(int scale) { return std::ldexp(1.0F, scale); }

}  // namespace

const NavigatingNet::List& NavigatingNet::Member::list(int scale) const {
  static const List trivial{0};
  const auto found = std::ranges::find(lists, scale, &List::scale);
  return found == lists.end() ? trivial : *found;
}

void NavigatingNet::keep_within(float radius, Row row, std::vector<Link>& links) {
  rows_.resize(links.size());
  measured_.resize(links.size());
  std::ranges::transform(links, rows_.begin(), [&](Link link) { return members_[link.member].row; });
  lengths_.measure(row, rows_, measured_.data());
  std::size_t kept = 0;
  for (std::size_t i = 0; i < links.size(); ++i) {
    links[kept] = {links[i].member, measured_[i]};
    kept += measured_[i] <= radius ? 1 : 0;
  }
  links.resize(kept);
}

std::vector<NavigatingNet::Link> NavigatingNet::listed_within(float radius, Row row, Link near, int scale) {
  std::vector<Link> links;
  std::ranges::copy_if(members_[near.member].list(scale).links, std::back_inserter(links),
                       [&](Link link) { return std::abs(link.length - near.length) <= radius; });
  keep_within(radius, row, links);
  if (near.length <= radius) links.push_back(near);
  return links;
}

void NavigatingNet::add_link(std::uint32_t from, int scale, Link link) {
  std::vector<List>& lists = members_[from].lists;
  const auto found = std::ranges::find(lists, scale, &List::scale);
  List& list = found != lists.end() ? *found : lists.emplace_back(List{scale});
  list.links.push_back(link);
  if (const Member& to = members_[link.member]; to.parent == from && to.top == scale - 1)
    std::swap(list.links[list.children++], list.links.back());
  ++links_;
}

bool NavigatingNet::insert(Row row) {
  if (members_.empty()) {
    members_.push_back({row, CoverTree::kRootTop, 0});
    return true;
  }
  // The nearest member of each net, while one is within twice the scale. Further down none can cover the row.
  std::vector<Link> path{{0, lengths_(row, members_.front().row)}};
  if (path.back().length == 0) return false;
  int scale = std::ilogb(path.back().length) + 2;
  for (;; --scale) {
    const std::vector<Link> near =
        listed_within(std::min(path.back().length, radius_of(scale)), row, path.back(), scale);
    if (near.empty()) break;
    path.push_back(std::ranges::min(near, {}, &Link::length));
    if (path.back().length == 0) return false;
  }
  // The row joins every net up to the first that covers it.
  for (; path.size() > 2 && path.back().length >= radius_of(scale); ++scale) path.pop_back();
  const std::vector<Link> listing =
      listed_within(kReach * radius_of(scale), row, path[path.size() - 2], scale + 1);
  std::vector<Link> around = listed_within((kReach + 1) * radius_of(scale - 1), row, path.back(), scale);
  const auto member = static_cast<std::uint32_t>(members_.size());
  members_.push_back({row, scale - 1, path.back().member});
  for (const Link link : listing) add_link(link.member, scale, {member, link.length});

  // Whatever the row is to list at a scale is, or hangs from, a member around it.
  while (!around.empty()) {
    const float reach = kReach * radius_of(--scale);
    std::vector<Link> listed;
    for (const Link link : around) {
      const List& list = members_[link.member].list(scale);
      listed.insert(listed.end(), list.links.data(), list.links.data() + list.children);
    }
    keep_within(reach, row, listed);
    for (const Link link : around) {
      if (link.length > reach) continue;
      listed.push_back(link);
      add_link(link.member, scale, {member, link.length});
    }
    for (const Link link : listed) add_link(member, scale, link);
    // Rounding can hide a twin from the way down, and it would stay in reach at every scale.
    std::erase_if(listed, [&](Link link) {
      return link.length == 0 || link.length > (kReach + 1) * radius_of(scale - 1);
    });
    around = std::move(listed);
  }
  return true;
}

CoverTree NavigatingNet::as_tree() const {
  CoverTree tree{.base = 2, .nodes = {}};
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    tree.nodes.push_back({members_[member].row, members_[member].top});
    if (member != 0) tree.nodes[members_[member].parent].children.push_back(member);
  }
  for (CoverTree::Node& node : tree.nodes)
    std::ranges::sort(node.children, {},
                      [&](std::uint32_t child) { return std::pair(-members_[child].top, child); });
  return tree;
}

}  // namespace rankcover
