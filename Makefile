# Shortcuts; the build itself is CMake's. CONTRIBUTING.md describes each target.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Debian's own, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3
PYTEST = $(PYTHON) -m pytest -q -n $$((2 * $(JOBS)))
CHECKED = $(BUILD)-checked
# The black-box tests that keep several threads busy. ThreadSanitizer is too slow to run them all on every change.
THREAD_TESTS ?= $(patsubst %,tests/acceptance/test_%.py,archive faults kills sessions text update)
APPS ?= $(shell sed -n 's/^\[\(.*\)\]$$/\1/p' tests/realsites/apps.toml)
MAKEFLAGS += --no-print-directory

.PHONY: all install package checked test test-sanitized test-threads test-real lint format fuzz bench bench-apps demo clean

# Configuring again under `sudo make install` would leave files of root's that stop the user's next build.
all:
	$(if $(CMAKE_FLAGS),,test -f $(BUILD)/cmake_install.cmake ||) cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
	cmake --build $(BUILD) -j $(JOBS)

install: all
	cmake --install $(BUILD) --strip --prefix $(PREFIX)

# The manifest may be root's, and cpack writes it again.
package: all
	cd $(BUILD) && rm -f install_manifest.txt && cpack

checked:
	$(MAKE) BUILD=$(CHECKED) CMAKE_FLAGS="-DHALLPASS_WERROR=ON -DHALLPASS_TESTS=ON -DHALLPASS_SANITIZE=address,undefined"

test: all checked
	ctest --test-dir $(CHECKED) -j $(JOBS) --output-on-failure
	HALLPASS=$(BUILD)/hallpass $(PYTEST) tests/acceptance -m "not real"

test-sanitized: checked
	HALLPASS=$(CHECKED)/hallpass $(PYTEST) tests/acceptance -m "not real and not memory"

test-real: all checked
	HALLPASS=$(BUILD)/hallpass HALLPASS_UNIT_TESTS=$(CHECKED)/tests/unit \
		$(PYTHON) -m pytest -q -n $(JOBS) tests/acceptance -m real

test-threads:
	$(MAKE) BUILD=$(BUILD)-threads CMAKE_FLAGS=-DHALLPASS_SANITIZE=thread
	HALLPASS=$(BUILD)-threads/hallpass $(PYTEST) $(THREAD_TESTS) -m "not real and not memory"

lint: checked
	tools/lint $(CHECKED)

format:
	git ls-files -z '*.c' '*.h' | xargs -0 clang-format -i

fuzz:
	tests/fuzz/run

bench: all
	bench/all $(BUILD)/hallpass

bench-apps: all
	for app in $(filter gitea verdaccio docsify vendure unleash,$(APPS)); do tests/realsites/install-apps $$app || exit; done
	status=0; for app in $(APPS); do bench/apps $$app --hallpass $(BUILD)/hallpass || status=1; done; \
		HALLPASS=$(BUILD)/hallpass $(PYTHON) -m pytest -q tests/acceptance/real_engines.py && exit $$status

demo: all
	$(PYTHON) examples/demo.py $(BUILD)/hallpass $(PICTURE)

clean:
	rm -rf $(BUILD) $(BUILD)-*
