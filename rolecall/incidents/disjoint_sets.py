"""A union-find structure in flat arrays: 20 bytes for each element."""

from array import array


class DisjointSets:
    """The root of a set is its element with the least (rank, id), whatever the order of the unions."""

    def __init__(self) -> None:
        self._parents, self._ranks, self._ids = array("q"), array("i"), array("Q")

    def __len__(self) -> int:
        return len(self._parents)

    def add_element(self, element_id: int, rank: int = 0) -> int:
        """Add a singleton set, and return the index of its element."""
        self._parents.append(index := len(self._parents))
        self._ranks.append(rank)
        self._ids.append(element_id)
        return index

    def find_root(self, index: int) -> int:
        parents = self._parents
        while (parent := parents[index]) != index:
            parents[index] = parents[parent]
            index = parents[index]
        return index

    def merge_sets(self, first_index: int, second_index: int) -> None:
        root, child = sorted(
            (self.find_root(first_index), self.find_root(second_index)),
            key=lambda index: (self._ranks[index], self._ids[index]),
        )
        self._parents[child] = root

    def get_set_id(self, index: int) -> str:
        """Return the id of the root of the set that contains `index`, as 16 hexadecimal digits."""
        return f"{self._ids[self.find_root(index)]:016x}"
