"""The cells of each field across all documents, read on first use."""

from itertools import islice

from ...evidence.cells import Cell, Document
from ...evidence.tree import Field, Node
from .mentions import Name

_MAX_SAMPLE = 24
_MAX_KEYS = 100


class Columns:
    def __init__(self, documents: list[Document]) -> None:
        self._documents = documents
        self._cells: dict[Field, list[Cell]] = {}
        self._sizes: dict[Field, int] = {}
        self._by_list: dict[Field, dict[Node | None, list[Cell]]] = {}
        self._by_root: dict[Node, Document] = {}
        self._by_record: dict[Field, dict[Node, list[Cell]]] = {}
        self._named: dict[tuple[Field, Name], list[Cell]] = {}

    def cells(self, field: Field) -> list[Cell]:
        if field not in self._cells:
            cells = (cell for document in self._documents for cell in document.column(field))
            self._cells[field] = [cell for cell in cells if not cell.in_prose]
        return self._cells[field]

    def size(self, field: Field) -> int:
        if field not in self._sizes:
            size = 0
            for document in self._documents:
                for nodes, _ in document.index.names.columns.get(field, ()):
                    size += len(nodes)
            self._sizes[field] = size
        return self._sizes[field]

    def first(self, field: Field) -> Cell | None:
        cells = (cell for document in self._documents for cell in document.column(field))
        return next((cell for cell in islice(cells, _MAX_SAMPLE) if not cell.in_prose), None)

    def beside(self, cell: Cell) -> list[Cell]:
        """The cells of the same field in the same list, this one included."""
        holder = cell.lineage[0].parent
        return self.by_list(cell.field).get(holder, []) if holder else []

    def by_list(self, field: Field) -> dict[Node | None, list[Cell]]:
        """A field's cells, by the list that holds their record."""
        if field not in self._by_list:
            by_list = self._by_list[field] = {}
            for cell in self.cells(field):
                by_list.setdefault(cell.lineage[0].parent, []).append(cell)
        return self._by_list[field]

    def inside(self, field: Field, record: Node) -> list[Cell]:
        if field not in self._by_record:
            by_record = self._by_record[field] = {}
            for cell in self.cells(field):
                for outer in cell.lineage:
                    by_record.setdefault(outer, []).append(cell)
        return self._by_record[field].get(record, [])

    def named(self, field: Field, name: Name) -> list[Cell]:
        if (field, name) not in self._named:
            self._named[field, name] = [cell for record in name.records for cell in self.inside(field, record)]
        return self._named[field, name]

    def is_null(self, field: Field) -> bool:
        columns = (column for document in self._documents for column in document.index.names.columns.get(field, ()))
        return all(node.data[key] is None for nodes, key in columns for node in nodes)

    def document_of(self, node: Node) -> Document:
        if not self._by_root:
            self._by_root = {document.index.tree.root: document for document in reversed(self._documents)}
        return self._by_root[node.lineage()[-1]]

    def amounts_of(self, node: Node) -> list[Cell]:
        """A record's own numbers, without its dates and ids."""
        document = self.document_of(node)
        cells = (cell for key, _ in islice(node.entries(), _MAX_KEYS) for cell in document.cells_at(node, key))
        return [cell for cell in islice(cells, _MAX_KEYS) if cell.is_amount]
