// What is taken out of pi's objects before they cross to Python.

export const pick = (object, keys) =>
  Object.fromEntries(keys.filter((key) => key in object).map((key) => [key, object[key]]));

export const withoutImages = (_key, value) =>
  value?.type === "image" ? { ...value, data: "" } : value;

export const nameOf = (model) => model && `${model.provider}/${model.id}`;
