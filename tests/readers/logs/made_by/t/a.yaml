task: add_choice
dataset_path: json
dataset_kwargs: {data_files: {test: t/d.jsonl}}
test_split: test
doc_to_text: "{{q}}"
output_type: multiple_choice
doc_to_choice: ch
doc_to_target: gold
metric_list:
  - {metric: acc}
  - {metric: acc_norm}
