from zoo_export import main

main()
