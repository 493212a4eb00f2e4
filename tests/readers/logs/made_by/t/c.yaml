task: add_text
dataset_path: json
dataset_kwargs: {data_files: {test: t/d.jsonl}}
test_split: test
doc_to_text: "{{q}}"
output_type: loglikelihood_rolling
doc_to_target: "{{q}}"
metric_list:
  - {metric: word_perplexity}
  - {metric: bits_per_byte}
