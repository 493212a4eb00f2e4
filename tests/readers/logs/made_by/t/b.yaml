task: add_free
dataset_path: json
dataset_kwargs: {data_files: {test: t/d.jsonl}}
test_split: test
doc_to_text: "{{q}}"
output_type: generate_until
doc_to_target: "{{ans}}"
generation_kwargs: {until: ["\n"]}
metric_list:
  - {metric: exact_match}
filter_list:
  - {name: strict, filter: [{function: regex, regex_pattern: "= (.*)"}, {function: take_first}]}
  - {name: loose, filter: [{function: take_first}]}
