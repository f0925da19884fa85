- name: personal data never leaves our own server
  where: {job: redact}
  expect: {provider: "vllm:8000"}

- name: chat survives any two outages
  where: {job: chat, providers_down: {at_most: 2}}
  expect: {runnable: true}
