/* global SwaggerUIBundle */
// Without validatorUrl: null, Swagger UI sends the document's address to an outside validator.
const reference = SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#reference",
  validatorUrl: null,
  deepLinking: true,
  onComplete() {
    const token = sessionStorage.getItem("token");
    if (token) reference.preauthorizeApiKey("token", token);
  },
});
