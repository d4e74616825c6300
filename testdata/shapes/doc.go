// Package shapes is the raw material of the robustness and property tests, which
// rewrite it in ways that must not change what ctrlvet says.
//
// A file named <rule>_<shape>.go has exactly one fault, of that rule. A file
// named correct_<topic>.go has none. An import has the same name in every file.
package shapes
