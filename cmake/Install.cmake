include(GNUInstallDirs)

# The manual page and the completions come from the option table, by way of the program itself.
function(hallpass_reference kind name destination)
    set(path ${PROJECT_BINARY_DIR}/reference/${name})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reference)
    add_custom_command(OUTPUT ${path} COMMAND hallpass reference ${kind} > ${path} DEPENDS hallpass)
    add_custom_target(reference_${kind} ALL DEPENDS ${path})
    install(FILES ${path} DESTINATION ${destination})
endfunction()

install(TARGETS hallpass)
hallpass_reference(man hallpass.1 ${CMAKE_INSTALL_MANDIR}/man1)
hallpass_reference(bash hallpass ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
hallpass_reference(zsh _hallpass ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
hallpass_reference(fish hallpass.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright) # where Debian expects it
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES examples/filter.pl DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The hallpass maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "crawler for sites behind a login")
set(CPACK_PACKAGE_DESCRIPTION
    "hallpass logs in to a site, stays logged in, changes nothing, and leaves a\ncomplete copy: a mirror, a WARC or WACZ archive, or text for a search index.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION web)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libcurl4 (>= 7.87)") # its options are not symbols
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "antiword, catdoc, gss-ntlmssp, poppler-utils")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "chromium, krb5-user")
include(CPack)
