// A law's two terms from tables made for that law, with no logarithm or exponential: a third fewer
// operations. A PowerTable is made by tabulate(table, c, p), for p from -2 to 0. plus_power(sum, table, x)
// adds c x^p.
#include "ratio_table.inc"
#include "series_table.inc"

template <class Table>
struct PowerTables {
  Table model, data;
};

template <class Table, class X, class T>
DATAWALL_KERNEL void begin_terms(const PowerTables<Table>& tables, const ChinchillaForm<T>& form,
                                 Work<X>& work, const X& params, const X& /*tokens*/) {
  work.first_terms = plus_power(X(form.E), tables.model, params);
}

template <class Table, class X, class T>
DATAWALL_KERNEL X end_terms(const PowerTables<Table>& tables, const ChinchillaForm<T>& /*form*/,
                            const Work<X>& work, const X& tokens) {
  return plus_power(work.first_terms, tables.data, tokens);
}

template <class Form, class T>
using TablesFor =
    std::conditional_t<is_law<Form> && !std::is_void_v<PowerTable<T>>, PowerTables<PowerTable<T>>, NoTables>;

template <class Table>
DATAWALL_KERNEL void tabulate(PowerTables<Table>& tables, const ChinchillaForm<double>* law) {
  tabulate(tables.model, law->A, law->minus_alpha);
  tabulate(tables.data, law->B, law->minus_beta);
}

DATAWALL_KERNEL void tabulate(NoTables& /*tables*/, const ChinchillaForm<double>* /*law*/) {}
