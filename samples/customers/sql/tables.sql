CREATE TABLE raw.customers (
    customer_no int         NOT NULL PRIMARY KEY,
    name        varchar(50) NOT NULL,
    city        varchar(50) NULL
);

CREATE TABLE dw.dim_customer (
    customer_key int IDENTITY(1,1) PRIMARY KEY,
    customer_no  int         NOT NULL,
    name         varchar(50) NOT NULL,
    city         varchar(50) NULL,
    is_current   bit         NOT NULL DEFAULT 1
);
