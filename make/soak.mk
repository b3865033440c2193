# Minutes of use, to show that memory levels off. Not part of `make test`.

.PHONY: soak
soak: package
	$(NEW_NODE) $(NODE_TEST) tests/soak/soak.test.js
